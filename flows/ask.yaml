description: Put a question on the board
when_to_use: When a script, a CI job or an outside agent needs a person's decision. The answer is the result.
args:
  question: { type: string, required: true, description: What to ask }
  options: { type: json, description: 'The only answers that it takes, as in ["yes", "no"]' }
workspace: project
# A question must work on a server that has no agent, so the Proposer runs only when someone asks for it.
propose: on_request
steps:
  ask:
    ask: "{{ args.question }}"
    options: "{{ args.options }}"
