import { createDecipheriv, createECDH, hkdfSync, randomBytes } from "node:crypto";
import type { Call } from "./receiver.ts";

/** A browser's side of a subscription at a stand-in push service. It decrypts by RFC 8291, with no library. */
export function pushDevice(service: { url: string; calls: Call[] }) {
  const pair = createECDH("prime256v1");
  const publicKey = pair.generateKeys();
  const auth = randomBytes(16);
  const path = `/push/${randomBytes(8).toString("hex")}`;

  function decrypt(body: Buffer) {
    const [salt, senderKey, record] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
    const info = Buffer.concat([Buffer.from("WebPush: info\0"), publicKey, senderKey]);
    const material = Buffer.from(hkdfSync("sha256", pair.computeSecret(senderKey), auth, info, 32));
    const derive = (name: string, length: number) =>
      Buffer.from(hkdfSync("sha256", material, salt, `Content-Encoding: ${name}\0`, length));
    const decipher = createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
    decipher.setAuthTag(record.subarray(-16));
    const padded = Buffer.concat([decipher.update(record.subarray(0, -16)), decipher.final()]);
    return JSON.parse(padded.subarray(0, padded.lastIndexOf(2)).toString());
  }

  const calls = () => service.calls.filter((call) => call.path === path);
  const keys = { p256dh: publicKey.toString("base64url"), auth: auth.toString("base64url") };
  return {
    subscription: { endpoint: service.url + path, keys },
    calls,
    messages: () => calls().map(({ body }) => decrypt(body)),
  };
}
