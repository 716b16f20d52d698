"use strict";

for (const heading of document.querySelectorAll("section > h2")) {
  const link = document.createElement("a");
  link.href = `#${heading.parentElement.id}`;
  link.textContent = heading.textContent;
  document.querySelector("nav").append(link);
}

const PAGE_ROWS = 25;
const folded = (text) => text.normalize("NFKC").toLowerCase();

// A browser filters its rows by text, and by each data- attribute that one of its selects names.
for (const browser of document.querySelectorAll(".browser")) {
  const rows = [...browser.querySelectorAll("tbody tr")];
  const texts = rows.map((row) => folded(row.textContent));
  const search = browser.querySelector("input");
  const selects = [...browser.querySelectorAll("select")];
  const more = browser.querySelector("button");
  let limit = PAGE_ROWS;

  const show = () => {
    const wanted = folded(search.value.trim());
    let found = 0;
    rows.forEach((row, index) => {
      const fits = texts[index].includes(wanted)
        && selects.every(({ name, value }) => !value || row.dataset[name] === value);
      row.hidden = !fits || ++found > limit;
    });
    browser.querySelector("output").textContent = `${found} of ${rows.length} rows`;
    more.hidden = found <= limit;
  };
  for (const select of selects) {
    const values = [...new Set(rows.map((row) => row.dataset[select.name]))].sort();
    select.append(...values.map((value) => new Option(value, value)));
  }
  browser.addEventListener("input", () => { limit = PAGE_ROWS; show(); });
  more.addEventListener("click", () => { limit += 4 * PAGE_ROWS; show(); });
  // A link to the browser sets its selects from the link's own data- attributes.
  for (const link of document.querySelectorAll(`main a[href="#${browser.id}"]`)) {
    link.addEventListener("click", () => {
      search.value = "";
      for (const select of selects) {
        const value = link.dataset[select.name] ?? "";
        if (![...select.options].some((option) => option.value === value)) select.append(new Option(value));
        select.value = value;
      }
      show();
    });
  }
  show();
}
