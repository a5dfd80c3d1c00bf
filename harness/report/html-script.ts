/** The page's filter, links and copy buttons. The page reads well without it, as where a CI forbids scripts. */
export const SCRIPT = `
const form = document.querySelector("form");
const checks = [...document.querySelectorAll(".check")].map((check) => [check, check.textContent.toLowerCase()]);

function filter() {
  const words = form.words.value.toLowerCase().split(/\\s+/);
  const grade = new FormData(form).get("grade");
  for (const [check, text] of checks) {
    const isChosen = !grade || check.dataset.filters.split(" ").includes(grade);
    check.hidden = !isChosen || !words.every((word) => text.includes(word));
  }
  document.getElementById("nothing").hidden = checks.some(([check]) => !check.hidden);
}

function reveal(hash) {
  const check = document.getElementById(hash.slice(1));
  if (!check) return;
  form.reset();
  filter();
  check.open = true;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", async ({ target }) => {
  if (target.hash) reveal(target.hash);
  if (!target.matches(".copy")) return;
  const command = target.previousElementSibling;
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Selected: copy it with the keyboard";
  }
});
reveal(location.hash);
`;
