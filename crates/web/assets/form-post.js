const form = document.querySelector("form");
// A second post would replay the authorization code, and so revoke the first one's tokens.
form.querySelector("button").disabled = true;
form.submit();
