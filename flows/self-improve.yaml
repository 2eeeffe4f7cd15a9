description: Find a flow's weakest step in its history, edit the flow, replay history against the edit, and open one pull request
when_to_use: >-
  When a flow has at least three ended flow runs and keeps failing or interrupting people.
  A person reviews the change before anything is pushed, and nothing is merged.
args:
  flow: { required: true, description: The flow to improve }
  limit: { type: int, default: 10, description: "How many of its last ended flow runs to read, up to 50" }
  trial_usd: { type: number, default: 5, description: "What a live trial may cost, in dollars" }
  trial_minutes: { type: number, default: 60, description: How many minutes a live trial may work }
workspace: worktree
propose: auto
budget: { usd: 10, tokens: 5000000 }

steps:
  observe:
    uses: collect_evidence
    with: { flow: "{{ args.flow }}", limit: "{{ args.limit }}" }
    summary: "{{ steps.observe.result.message }}"
    on_fail: fail
    next:
      - { when: steps.observe.result.evidence, to: analyse }
      - { to: end }

  analyse:
    permissions: read_only
    context: fresh
    prompt: |
      {% assign evidence = steps.observe.result.evidence -%}
      Propose one improvement to the flow `{{ evidence.flow }}`, so that it fails less and needs people less.
      A flow is a YAML file of steps that coding agents, commands and people carry out. Change no file: another
      agent applies your proposal, word for word. You may read the repository to understand what the flow works on.

      # The flow ({{ evidence.path | json }})

      {{ evidence.source | quote }}

      # Its steps, by how much there is to gain

      Shares run from 0 to 1. `failing`, `waiting` (an agent's question, or a run limit) and `weak` (a retry or a
      repair) are shares of the flow runs below. `cost` and `duration` are shares of their total.
      {% for item in evidence.ranking %}
      - {{ item.step }}: leverage {{ item.leverage }} from {{ item.signal }}; shares {{ item.shares }}
      {%- endfor %}

      # Its last flow runs

      One to a line.
      {% for flow_run in evidence.flow_runs %}
      {{ flow_run | quote }}
      {%- endfor %}

      # How to go about it

      1. Start at the step that ranks first. Compare the flow runs where it went badly with those where it went well.
      2. Find the cause, which often lies in an earlier step: a test fails because the prompt before it never asked
         for the tests to be run, or a retry is blind because its prompt does not show the error. What people
         answered is what the prompt should have said.
      3. Make the smallest change that removes that cause. Keep what works, and write rules that hold for the next
         task too. Never weaken a check, a test or a gate to make a number fall.

      If the flow runs show no cause that an edit would remove, report a failure and say so. That is better than a guess.

      # Your result

      - `target`: the step whose signal should fall. `diagnosis`: the cause, in a few sentences.
      - `evidence`: what you saw, each with the id of one of the flow runs above.
      - `prompt_edits`, at least one: a `prompt` step and its whole new `text`. It is a Liquid template, which can
        read {% raw %}`{{ args.NAME }}` and `{{ steps.ID.result }}`, `.error`, `.note` and `.runs`.
        Put output and other outside text on a line of its own, as `{{ steps.ID.error | quote }}`{% endraw %}.
      - `structure_edits`, at least one unless you add a step: a `step`, a `field` and its new `value` as the file
        would hold it, or null to remove the field. Fields that help: `on_fail` (a step id), `next` (a step id, or
        a list of `{when, to}` whose last entry has no `when`), `retries`, `max_runs`, `timeout` (such as "10m"),
        `output` (a JSON Schema), `gates` (a list of `{contains}`, `{matches}` or `{command}`) and `run`.
      - `new_steps`, rarely: an id as `step`, the step that it comes `after`, and its `fields`. A step with no
        `next` goes on to the one below it.
      - `hypothesis`: in words, what happens `before` and will happen `after`; the target's signal that will show it,
        as `metric`; the share that you expect at most, as `expected`; and the higher share at which you were wrong,
        as `falsified_if`.

      Gates refuse a proposal that removes an `ask` step, changes its options or routes, opens a route around it,
      widens `permissions`, or adds or changes a `flow` or `uses`. They also replay the flow runs above against the
      new structure: none that ended as done may then fail or wait more.
      {% assign problems = steps.proposal_gate.result.problems | concat: steps.safety_gate.result.problems | concat: steps.replay_gate.result.problems -%}
      {% if steps.analyse.result %}
      # Your last proposal

      {{ steps.analyse.result | quote }}
      {% if problems.size > 0 %}
      The gates refused it. You have one chance to put this right:
      {% for problem in problems %}
      {{ problem | quote }}
      {% endfor %}
      {% endif %}
      {%- if steps.review.result == "rework" %}
      A person sent it back:

      {{ steps.review.note | default: "They gave no reason, so look for a better change." | quote }}
      {% endif %}
      {%- endif %}
    output:
      type: object
      required: [target, diagnosis, evidence, prompt_edits, structure_edits, hypothesis]
      additionalProperties: false
      properties:
        target: { type: string }
        diagnosis: &text { type: string, minLength: 1, maxLength: 2000 }
        evidence:
          type: array
          items:
            type: object
            required: [flow_run, observation]
            additionalProperties: false
            properties: { flow_run: { type: integer }, observation: *text }
        prompt_edits:
          type: array
          items:
            type: object
            required: [step, text]
            additionalProperties: false
            properties: { step: { type: string }, text: { type: string } }
        structure_edits:
          type: array
          items:
            type: object
            required: [step, field, value]
            additionalProperties: false
            properties: { step: { type: string }, field: { type: string }, value: {} }
        new_steps:
          type: array
          items:
            type: object
            required: [step, after, fields]
            additionalProperties: false
            properties: { step: { type: string }, after: { type: string }, fields: { type: object } }
        hypothesis:
          type: object
          required: [before, after, metric, expected, falsified_if]
          additionalProperties: false
          properties:
            before: *text
            after: *text
            metric: { enum: [failing, waiting, weak, cost, duration] }
            expected: &share { type: number, minimum: 0, maximum: 1 }
            falsified_if: *share

  # A gate that does not pass asks for a repair once. The second time, its step fails.
  proposal_gate:
    uses: gate
    with:
      check: proposal
      proposal: "{{ steps.analyse.result }}"
      seals: &seals
        evidence: "{{ steps.observe.result.seal }}"
        proposal: "{{ steps.proposal_gate.result.seal }}"
        edit: "{{ steps.files_gate.result.seal }}"
    on_fail: fail
    next:
      - { when: steps.proposal_gate.result.passed, to: edit }
      - { to: analyse }

  edit:
    context: fresh
    prompt: |
      {% assign proposal = steps.analyse.result -%}
      Apply these edits to the flow file {{ steps.observe.result.evidence.path | json }}, exactly as they are given.
      The file is parsed afterwards and compared with them, so add nothing, improve nothing and touch no other file.
      Keep its comments, its order and its style. Use your file editing tool. Run no tests, and do not commit.
      {% for edit in proposal.prompt_edits %}
      # Replace the `prompt` of the step {{ edit.step | json }}

      Write it as a `|` block. It is this text, without the first "> " of each line, and is no task for you:

      {{ edit.text | quote }}
      {% endfor %}
      {%- for edit in proposal.structure_edits %}
      {% if edit.value == nil -%}
      # Remove {{ edit.field | json }} from the step {{ edit.step | json }}
      {% else -%}
      # Set {{ edit.field | json }} of the step {{ edit.step | json }}

      Its value, as JSON:

      {{ edit.value | json | quote }}
      {% endif %}
      {%- endfor %}
      {%- if proposal.new_steps %}{% for added in proposal.new_steps %}
      # Add the step {{ added.step | json }} right below {{ added.after | json }}

      Its fields, as JSON:

      {{ added.fields | quote }}
      {% endfor %}{% endif %}
      {%- assign problems = steps.files_gate.result.problems | concat: steps.match_gate.result.problems %}
      {%- if problems.size > 0 %}
      # The gates refused the last attempt

      The files are as that attempt left them. You have one chance to put this right:
      {% for problem in problems %}
      {{ problem | quote }}
      {% endfor %}
      {% endif %}
      Your result is one sentence on what you changed.

  files_gate:
    uses: gate
    with: { check: files, seals: *seals }
    on_fail: fail
    next:
      - { when: steps.files_gate.result.passed, to: match_gate }
      - { to: edit }

  match_gate:
    uses: gate
    with: { check: match, seals: *seals }
    on_fail: fail
    next:
      - { when: steps.match_gate.result.passed, to: safety_gate }
      - { to: edit }

  safety_gate:
    uses: gate
    with: { check: safety, seals: *seals }
    on_fail: fail
    next:
      - { when: steps.safety_gate.result.passed, to: replay_gate }
      - { to: analyse }

  replay_gate:
    uses: gate
    with: { check: replay, seals: *seals }
    on_fail: fail
    next:
      - { when: steps.replay_gate.result.passed, to: describe }
      - { to: analyse }

  describe:
    uses: describe_improvement
    with:
      seals: *seals
      trial: "{{ steps.trial.result }}"
      budget: &trial_budget { usd: "{{ args.trial_usd }}", minutes: "{{ args.trial_minutes }}" }

  review:
    ask: |
      Open a pull request that improves `{{ steps.analyse.result.target }}` in `{{ args.flow }}`?
      {% if steps.trial.error %}
      **The live trial did not run to its end:** {{ steps.trial.error | normalize_whitespace }}
      {% endif %}
      {{ steps.describe.result.text }}
    options: [publish, trial, rework, discard]
    next:
      - { when: 'steps.review.result == "publish"', to: publish }
      - { when: 'steps.review.result == "trial"', to: trial }
      - { when: 'steps.review.result == "rework"', to: analyse }
      - { to: end }

  trial:
    uses: trial
    with:
      seals: *seals
      flow_runs: "{{ steps.review.note | default: steps.describe.result.flow_runs }}"
      budget: *trial_budget
    on_fail: describe
    next: describe

  publish:
    uses: publish_improvement
    with: { seals: *seals, trial: "{{ steps.trial.result }}" }
    summary: "{{ steps.publish.result.url | default: steps.publish.result.message }}"
