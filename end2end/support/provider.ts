import { generateKeyPairSync } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import Provider from "oidc-provider";
import { listen } from "./listen";

export const CLIENT = { id: "fanfold", secret: "secret-of-the-browser-tests" };

/** A real OpenID provider. Its page signs in any account that is named, and until `start` it only fails. */
export class SignOnProvider {
  readonly accounts = new Map<string, { preferred_username?: string; email?: string; groups?: string[] }>();
  issuer = "";
  close: () => void = () => undefined;
  private provider?: Provider;

  static async listen() {
    const made = new SignOnProvider();
    const { port, close } = await listen((request, response) => void made.answer(request, response));
    // Another site than the console's, as far as cookies go.
    return Object.assign(made, { issuer: `http://localhost:${port}`, close });
  }

  start(consoleUrl: string) {
    const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
    const redirect_uris = [`${consoleUrl}/sign-on/callback`];
    this.provider = new Provider(this.issuer, {
      clients: [{ client_id: CLIENT.id, client_secret: CLIENT.secret, redirect_uris }],
      jwks: { keys: [key] },
      cookies: { keys: ["key-of-the-browser-tests"] },
      pkce: { required: () => true },
      claims: { profile: ["preferred_username", "groups"], email: ["email"] },
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...this.accounts.get(sub) }) }),
    });
  }

  private async answer(request: IncomingMessage, response: ServerResponse) {
    const { provider } = this;
    if (!provider) return response.writeHead(503).end();
    const address = new URL(request.url ?? "/", this.issuer);
    if (!address.pathname.startsWith("/interaction/")) return provider.callback()(request, response);
    const accountId = address.searchParams.get("account");
    if (accountId === null) {
      const page = `<link rel="icon" href="data:,"><form><input name="account" aria-label="Account"><button>Go on</button>`;
      return response.writeHead(200, { "content-type": "text/html" }).end(page);
    }
    if (!this.accounts.has(accountId)) {
      return provider.interactionFinished(request, response, { error: "access_denied" });
    }
    const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
    grant.addOIDCScope("openid profile email");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }
}
