export { default, generateStaticParams } from "../../../flow-runs/[id]/layout";
