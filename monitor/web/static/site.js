// Conveniences. Every page works without them.
"use strict";

// Empty fields stay out of the address.
addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const name of new Set(formData.keys())) {
    const values = formData.getAll(name).filter(Boolean);
    formData.delete(name);
    values.forEach((value) => formData.append(name, value));
  }
}, true);

// While articles arrive, the part marked #live follows them, unless the keyboard is at work in it.
async function refresh() {
  const live = document.getElementById("live");
  if (!live?.dataset.seconds) return;
  await new Promise((resume) => setTimeout(resume, 1000 * live.dataset.seconds));
  const response = document.hidden ? null : await fetch(location.href).catch(() => null);
  if (response?.ok) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!live.contains(document.activeElement)) {
      live.replaceWith(page.getElementById("live"));
      document.querySelector("footer").replaceWith(page.querySelector("footer"));
      dispatchEvent(new Event("refreshed"));
    }
  }
  refresh();
}
refresh();
