// The light pieces. Code, Graph and TimeChart are imported from their own files, so that only their users load them.
export { Facts, IconButton, Note, Tag, Time, type Tone } from "./bits";
export { confirm } from "./confirm";
export { Copyable } from "./Copyable";
export { DataTable, type Column } from "./DataTable";
export { Dialog, FormDialog } from "./dialogs";
export { download } from "./download";
export { choices, PairsField, SearchField } from "./fields";
export { common } from "./messages";
export { notify, notifyFailure } from "./notify";
export { Page, Section, useTitle } from "./Page";
export { PageTabs } from "./PageTabs";
export { Diagnostics, Empty, ErrorNote, Failure, Loaded, Loading } from "./states";
export { useParam } from "./useParam";
