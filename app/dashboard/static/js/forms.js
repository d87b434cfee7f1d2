// Reading forms.

export const fieldsIn = (form) => Object.fromEntries(new FormData(form));

/** A submit handler that passes the form's fields, by name. */
export const submitted = (handle) => (event) => {
  event.preventDefault();
  handle(fieldsIn(event.target));
};
