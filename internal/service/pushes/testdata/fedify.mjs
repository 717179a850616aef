// Accounts served by Fedify, for a test to follow. It prints its address, and takes orders under /do/.
import { createServer } from "node:http";
import { Temporal } from "@js-temporal/polyfill";
import {
  Accept, Announce, Create, createFederation, Delete, Follow, generateCryptoKeyPair, lookupObject, lookupWebFinger,
  MemoryKvStore, Note, Person, PUBLIC_COLLECTION, Tombstone, Undo, Update,
} from "@fedify/fedify";

const realFetch = globalThis.fetch;
globalThis.fetch = (input, init) =>
  new URL(input.url ?? input).hostname === "127.0.0.1" ? realFetch(input, init) : Promise.reject(new Error("not on loopback: " + (input.url ?? input)));

const federation = createFederation({ kv: new MemoryKvStore(), allowPrivateAddress: true });
const keys = await generateCryptoKeyPair("RSASSA-PKCS1-v1_5");
const notes = new Map(), outbox = [];
let follower = null, serial = 0;

federation.setActorDispatcher("/users/{identifier}", async (ctx, identifier) =>
  new Person({
    id: ctx.getActorUri(identifier), preferredUsername: identifier, indexable: true,
    inbox: ctx.getInboxUri(identifier), outbox: ctx.getOutboxUri(identifier),
    publicKey: (await ctx.getActorKeyPairs(identifier))[0].cryptographicKey,
  })).setKeyPairsDispatcher(() => [keys]);
// As under Mastodon's authorized fetch, only a request with a valid signature may read posts.
const signed = async (ctx) => await ctx.getSignedKeyOwner() != null;
federation.setOutboxDispatcher("/users/{identifier}/outbox", () => ({ items: outbox })).authorize(signed);
federation.setObjectDispatcher(Note, "/notes/{id}", (_, { id }) => notes.get(id) ?? null).authorize(signed);

federation.setInboxListeners("/users/{identifier}/inbox")
  .on(Follow, async (ctx, follow) => {
    follower = { actor: await follow.getActor(ctx), follow: follow.id.href };
    await ctx.sendActivity({ identifier: ctx.recipient }, follower.actor, new Accept({ actor: follow.objectId, object: follow }));
  })
  .on(Undo, async (_, undo) => {
    if (undo.objectId.href === follower.follow) follower = null;
  });

async function carryOut(ctx, order, { id, text, as = "ada", author = as, audience = "public", resource }) {
  if (order === "followed") return String(follower != null);
  if (order === "webfinger") {
    const answer = await lookupWebFinger(resource, { allowPrivateAddress: true });
    return (await lookupObject(answer.links[0].href, ctx)).constructor.name;
  }
  const address = ctx.getObjectUri(Note, { id }), now = Temporal.Now.instant();
  const to = audience === "public" ? PUBLIC_COLLECTION : new URL(ctx.getActorUri(as) + "/followers");
  const note = new Note({
    id: address, attribution: ctx.getActorUri(author), content: `<p>${text}</p>`, to,
    published: notes.get(id)?.published ?? now, updated: notes.has(id) ? now : null,
  });
  notes.set(id, note);
  const common = { id: new URL("/activities/" + ++serial, address), actor: ctx.getActorUri(as), to, published: now };
  const activity = {
    create: () => new Create({ ...common, object: note }),
    update: () => new Update({ ...common, object: note }),
    announce: () => new Announce({ ...common, object: address }),
    delete: () => new Delete({ ...common, object: new Tombstone({ id: address }) }),
  }[order]();
  if (order === "create" && as === "ada") outbox.unshift(activity);
  if (follower) await ctx.sendActivity({ identifier: as }, follower.actor, activity);
  return "done";
}

const server = createServer(async (incoming, outgoing) => {
  const url = new URL(incoming.url, "http://" + incoming.headers.host), chunks = [];
  for await (const chunk of incoming) chunks.push(chunk);
  const request = new Request(url, { method: incoming.method, headers: incoming.headers, body: chunks.length ? Buffer.concat(chunks) : null });
  try {
    const response = url.pathname.startsWith("/do/")
      ? new Response(await carryOut(federation.createContext(request), url.pathname.slice(4), Object.fromEntries(url.searchParams)))
      : await federation.fetch(request, { contextData: undefined });
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(Buffer.from(await response.arrayBuffer()));
  } catch (error) {
    outgoing.writeHead(400).end(String(error));
  }
});
server.listen(0, "127.0.0.1", () => console.log("127.0.0.1:" + server.address().port));
process.stdin.on("end", () => process.exit()).resume();
