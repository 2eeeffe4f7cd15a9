// Everything that imports Base UI. It loads as one piece, after the page's first content.
export { DialogPopup } from "./dialog-popup";
export { MenuPopup } from "./menu-popup";
export { TabList } from "./tab-list";
export { ToastList } from "./toast-list";
