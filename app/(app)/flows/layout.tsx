export { default } from "@/app/ui/page-frame";
