export { Invitation as default } from "./invitation";

export const metadata = { title: "Join" };
