import "./controls.js";
import "./keys.js";
import "./pointer.js";
import { editor, onChange } from "./editor.js";
import { show } from "./opening.js";

// Another tab may show the same picture. Each tells the others when it has seen a change.
const tabs = new BroadcastChannel("pictures");
let told = null;
onChange(() => {
  const news = editor.picture && `${editor.picture.key} ${editor.picture.state.edition}`;
  if (news && news !== told) tabs.postMessage({ key: editor.picture.key, edition: editor.picture.state.edition });
  told = news;
});
tabs.addEventListener("message", ({ data }) => {
  const { picture } = editor;
  if (picture?.key === data.key && picture.state.edition < data.edition) picture.send("look");
});

show(location.hash.slice(1));
