description: Give one prompt to an agent
when_to_use: For a one-off task that needs no flow file. In a git repository, the work ends up on a branch of its own.
args:
  prompt: { type: string, required: true, description: What the agent should do }
  agent: { type: string, description: The agent to use in place of the default one }
propose: auto
steps:
  task:
    prompt: "{{ args.prompt }}"
    agent: "{{ args.agent }}"
