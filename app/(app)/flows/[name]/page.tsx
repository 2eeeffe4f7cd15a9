"use client";

import { usePathPart } from "@/app/client/address";
import { FlowView } from "../flow-view";
import { NamedFlow } from "../named-flow";

export default function FlowPage() {
  const name = usePathPart("/flows/");
  if (!name) return null;
  return <NamedFlow name={name}>{(file, project) => <FlowView file={file} project={project} />}</NamedFlow>;
}
