import { authenticated, authenticating, deny } from "hooklab";
import { canBind, groupsOf } from "../starter/directory.js";

export default authenticating({
  name: "ldap.academy.local",
  async handle({ token }) {
    const [scheme, user, ...rest] = token.split(":");
    const password = rest.join(":");
    if (scheme !== "ldap" || !user) return deny("the token is not ldap:USER:PASSWORD");
    if (password === "") return deny("the password is empty");
    if (!(await canBind(user, password))) return deny("wrong user or password");
    const groups = await groupsOf(user);
    return authenticated({ username: `ldap:${user}`, groups: groups.map((group) => `ldap:${group}`) });
  },
});
