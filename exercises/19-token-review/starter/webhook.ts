import { authenticated, authenticating, deny } from "hooklab";
import { canBind } from "./directory.js";

export default authenticating({
  name: "ldap.academy.local",
  async handle({ token }) {
    // TODO: a password may have colons in it, and must not be empty.
    const [scheme, user, password = ""] = token.split(":");
    if (scheme !== "ldap" || !user) return deny("the token is not ldap:USER:PASSWORD");
    if (!(await canBind(user, password))) return deny("wrong user or password");
    // TODO: groups, and the prefix.
    return authenticated({ username: user });
  },
});
