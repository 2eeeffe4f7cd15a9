description: Split a goal into ordered tickets, and put them in the backlog once you approve
when_to_use: For work that is too large for one change. The tickets are held, so you can edit them before you start them.
args:
  goal: { type: string, required: true, description: What should be true when all the tickets are merged }
  flow: { type: string, default: ticket, description: The flow that each ticket runs }
workspace: project
propose: auto
steps:
  split:
    prompt: |
      Split this goal into tickets, and change nothing:

      {{ args.goal | quote }}
      {% if steps.order.result.wrong != empty and steps.order.result.wrong %}
      In your last list, these tickets came after one that is not above them: {{ steps.order.result.wrong }}
      {% elsif steps.approve.result %}
      Your last list was sent back{% if steps.approve.note %} with this remark:

      {{ steps.approve.note | quote }}
      {% else %} with no remark. Offer another way to split it.
      {% endif %}{% endif %}
      Read the code that the goal touches first. Each ticket goes to an agent that sees only that ticket and the
      repository, and a person reviews each result on a phone. So make each one a small change that leaves the tests
      passing, and say in `task` what to build, where, and how to tell that it works. Use as few tickets as that allows.

      Tickets are numbered from 1, in the order that you list them. In `after`, give the numbers of the earlier tickets
      whose code this one needs, or that change the same lines. All others run side by side.

      Report a question only about what you cannot find out and would change the list. Do not ask for approval: that
      comes next.
    permissions: read_only
    output:
      type: object
      properties:
        tickets:
          type: array
          minItems: 1
          maxItems: 30
          items:
            type: object
            properties:
              title: { type: string, minLength: 1, maxLength: 200 }
              task: { type: string, minLength: 1, maxLength: 4000 }
              after: { type: array, items: { type: integer, minimum: 1 } }
            required: [title, task]
      required: [tickets]
  order:
    set:
      wrong: >-
        {%- for ticket in steps.split.result.tickets -%}{%- assign number = forloop.index -%}
        {%- for earlier in ticket.after -%}{%- if earlier >= number %}{{ number }} {% endif -%}{%- endfor -%}
        {%- endfor -%}
    next:
      - { when: steps.order.result.wrong == empty, to: approve }
      - { to: split }
  approve:
    ask: |
      Put these tickets in the backlog? To send them back, add a remark and then choose rework.
      {% for ticket in steps.split.result.tickets %}
      **{{ forloop.index }}. {{ ticket.title }}**{% if ticket.after.size > 0 %} (after {{ ticket.after | join: ", " }}){% endif %}

      {{ ticket.task | quote }}
      {% endfor %}
    options: [approve, rework]
    next:
      - { when: steps.approve.result == "approve", to: add }
      - { to: split }
  add:
    uses: add_to_backlog
    with:
      flow: "{{ args.flow }}"
      tickets: "{{ steps.split.result.tickets }}"
    summary: "Added to the backlog: {% for added in steps.add.result.flow_runs %}#{{ added.id }} {% endfor %}"
