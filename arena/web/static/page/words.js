// All that the page says without the server's help.
export const words = {
  askAnything: "Ask anything",
  askFollowUp: "Ask a follow-up",
  stillAnswering: "Wait until both answers are complete, or press Stop. Your prompt is still here.",
  complete: "Both answers are complete.",
  readBeforeVoting: (side) => `Swipe or tap to read answer ${side}, and then vote.`,
  saving: "Saving your vote…",
  voteUnsaved: "The arena could not be reached, so your vote may not have been saved. Please vote again.",
  promptUnsent: "The arena could not be reached. Your prompt is still here: please try again.",
  unreachable: "The arena could not be reached. Please try again.",
  reconnecting: "The connection was lost. Trying again…",
  signedOut: "Your sign-in has expired. Reload the page to sign in again. Your battle and your draft are kept.",
  tooLarge: "That is far too long to send.",
  reload: "Reload",
  signedInAs: (name) => `Signed in as ${name}`,
  copy: "Copy",
  copied: "Copied",
};
