import { render } from "preact";

render(<h1>hooklab</h1>, document.body);
