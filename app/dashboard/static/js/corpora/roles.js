// The columns that have a role, by their keys in a document's `meta`. In JSON, `read_as` may have "meta." before those.

const metaName = (column) => column?.replace(/^meta\./, "");

export const dateColumn = ({ read_as }) => metaName(read_as.date_column);
export const titleColumn = ({ read_as }) => metaName(read_as.title_column);
