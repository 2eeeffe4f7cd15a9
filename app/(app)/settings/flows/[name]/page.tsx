"use client";

import { useParams } from "next/navigation";
import { FlowView } from "../flow-view";
import { NamedFlow } from "../named-flow";

export default function FlowPage() {
  const name = decodeURIComponent(useParams<{ name: string }>().name);
  return <NamedFlow name={name}>{(file, project) => <FlowView file={file} project={project} />}</NamedFlow>;
}
