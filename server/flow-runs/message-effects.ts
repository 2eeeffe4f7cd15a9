/** What sending a message does, by where its flow run stands. The pages and chat say it beforehand. */
export const messageEffects = {
  agent: "Goes to the agent now, in the same conversation.",
  child: "Goes to the agent of its child flow run, or to the next one if none is working.",
  pending: "Waits until an agent next works, and can be withdrawn.",
  terminal: "Continues the session in its terminal.",
  after_turn: "Goes to the agent in the terminal when its turn ends.",
  follow_up: "Starts a follow-up with the same branch and conversation. The later steps run again.",
  parent: "Goes to the parent flow run, since this one has ended.",
};
