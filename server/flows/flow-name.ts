export const FLOW_NAME = /^[a-z0-9_-]{1,64}$/;

export const FLOW_NAME_RULE = "a flow's name is 1 to 64 of a-z, 0-9, _ and -";
