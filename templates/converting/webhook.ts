import { converting } from "hooklab";

/** The fields of both versions: v2 renamed `size` to `replicas`. */
interface Widget {
  spec?: { size?: number; replicas?: number };
}

export default converting<Widget>({
  name: "widgets.example.com",
  crd: "widgets.example.com",
  handle({ object, to }) {
    if (!object.spec) return;
    // Edit the object in place. hooklab sets its apiVersion.
    const { size, replicas, ...shared } = object.spec;
    object.spec = to === "v2" ? { ...shared, replicas: size } : { ...shared, size: replicas };
  },
});
