// The explorer's state lives in the page's address, so that Back, reloading and a copied link all restore it.

function remember(values) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(values)) url.searchParams.set(name, value);
  history.replaceState(null, "", url);
}

// Call `restore` with the address's values now, and whenever Back or Forward changes them.
function follow(restore) {
  const read = () => restore(new URLSearchParams(location.search));
  addEventListener("popstate", read);
  read();
}
