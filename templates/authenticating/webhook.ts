import { authenticated, authenticating, deny } from "hooklab";

// Replace this table with a call to your identity provider. Throw when it cannot be reached.
const USERS = new Map([["sample-token-1", { username: "example:dev1", groups: ["example:developers"] }]]);

// With the lab running: hooklab kubectl --token sample-token-1 auth whoami
export default authenticating({
  name: "tokens.example.com",
  handle({ token }) {
    const user = USERS.get(token);
    return user ? authenticated(user) : deny("nobody has this token");
  },
});
