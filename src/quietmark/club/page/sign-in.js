// Trades the club's key for a cookie.

const complaint = document.querySelector("[role=alert]");

async function signIn(key) {
  const wrong = "That is not the key. Check it, dashes included.";
  if (!/^[ -~]+$/.test(key)) return wrong;
  const headers = { Authorization: `Bearer ${key}` };
  const response = await fetch("/sign-in", { method: "POST", headers }).catch(() => null);
  if (!response) return "Quietmark does not answer. Check that it is running.";
  return response.ok ? null : wrong;
}

document.querySelector("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  complaint.textContent = await signIn(document.querySelector("#key").value.trim());
  complaint.hidden = !complaint.textContent;
  if (complaint.hidden) location.reload();
});

// A link from another site comes without the cookie, though this browser may have one.
if (!location.search && (await fetch("/api/about")).ok) location.replace(`/?again${location.hash}`);
