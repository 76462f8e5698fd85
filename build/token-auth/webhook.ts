import { authenticating, deny } from "hooklab";
import { checkGitHubToken } from "./github.js";
import { checkLdapLogin } from "./ldap.js";

export default authenticating({
  name: "tokens.academy.local",
  path: "/authenticate",
  handle({ token }) {
    const [scheme, ...parts] = token.split(":");
    if (scheme === "github") return checkGitHubToken(parts.join(":"));
    // Only the first colon ends the user's name. A password may hold more.
    if (scheme === "ldap") return checkLdapLogin(parts[0] ?? "", parts.slice(1).join(":"));
    return deny("the token starts with neither github: nor ldap:");
  },
});
