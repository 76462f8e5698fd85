import { allow, deny, validating } from "hooklab";

export default validating({
  name: "tags.academy.local",
  resources: ["pods"],
  handle({ object: pod }) {
    const loose = pod.spec?.containers.find(({ image }) => image?.endsWith(":latest"));
    return loose ? deny(`container "${loose.name}" uses the tag latest`) : allow();
  },
});
