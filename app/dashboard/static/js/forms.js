// Reading forms.

/** A submit handler that passes the form's fields, by name. */
export const submitted = (handle) => (event) => {
  event.preventDefault();
  handle(Object.fromEntries(new FormData(event.target)));
};
