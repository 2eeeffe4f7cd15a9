description: Work in rounds until a separate verifier agrees that the goal is met
when_to_use: For an outcome that can be checked from the files and the tests, where you cannot say in advance how many rounds it takes.
args:
  objective: { type: string, required: true, description: What must be true at the end }
  rounds: { type: int, default: 25, description: Rounds of work before a person is asked }
propose: auto
steps:
  work:
    prompt: |
      Work toward this goal:

      {{ args.objective | quote }}
      {% if steps.verify.result %}
      A verifier has looked at the files as they are now, and found that the goal is not met:

      {{ steps.verify.result.reason | quote }}

      Close that gap first. If you think that the verdict is wrong, point to the files that show it.
      {% endif %}
      Get as far as you can in this round. Do not narrow the goal, or leave stubs that only look like it.
      If it needs a decision that is not yours to make, report a question. Run the tests yourself before you report.

      Your result is a short account, for a verifier who has seen no earlier round and will check it: where each part of
      the goal is met, what you ran and what it printed, and what is left.
    max_runs: "{{ args.rounds }}"
  verify:
    prompt: |
      You are the verifier. Someone else has worked toward this goal:

      {{ args.objective | quote }}

      This is their account. It is a claim, and no evidence:

      {{ steps.work.result | quote }}

      Break the goal into the things that must be true, and check each against the files themselves. Look for
      stubs, skipped tests and cases that were left out. Do not ask for anything that the goal does not.

      If you may run commands, run the tests yourself. Where a point needs a command that you cannot run, judge it
      from the code and say so; that alone is no reason to send the work back.

      Set `met` to true only if all of them hold. Start `reason` with one sentence that sums up your verdict. If the
      goal is not met, go on to say exactly what is missing and where.
    context: fresh
    permissions: read_only
    output:
      type: object
      properties: { met: { type: boolean }, reason: { type: string, minLength: 1 } }
      required: [met, reason]
    summary: "{% if steps.verify.result.met %}Met{% else %}Not met{% endif %}: {{ steps.verify.result.reason }}"
    # The limit on `work` bounds the loop.
    max_runs: 100000
    next:
      - { when: steps.verify.result.met, to: end }
      - { to: work }
