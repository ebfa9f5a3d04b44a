import type { LoginSettings } from '../login-settings.js';
import { membersOf } from './document.js';
import type { Reader } from './values.js';
import * as read from './values.js';

const scope: Reader<LoginSettings> = (setting, reading) => ({
  scope: Array.isArray(setting.value) ? read.list(setting, reading).join(' ') : read.text(setting, reading),
});

/** By key in lower case, without underscores or a leading "oauth". Cline keeps its tokens here too; they have no row. */
const PARTS: Record<string, Reader<LoginSettings> | undefined> = {
  clientid: (setting, reading) => ({ clientId: read.filledText(setting, reading) }),
  clientsecret: (setting, reading) => ({ clientSecret: read.filledText(setting, reading) }),
  clientmetadataurl: (setting, reading) => ({ clientMetadataUrl: read.url(setting, reading) }),
  issuer: (setting, reading) => ({ issuer: read.url(setting, reading) }),
  scope,
  scopes: scope,
  resource: (setting, reading) => ({ resource: setting.value === false ? false : read.filledText(setting, reading) }),
  redirecturi: (setting, reading) => ({ redirectUri: read.url(setting, reading) }),
  callbackport: (setting, reading) => ({ redirectUri: `http://localhost:${read.positive(setting, reading)}/callback` }),
  grant: (setting, reading) => ({
    grant: read.oneOf({ authorization_code: 'authorization_code', client_credentials: 'client_credentials' } as const)(
      setting,
      reading,
    ),
  }),
  dpop: (setting, reading) => ({ dpop: read.flag(setting, reading) }),
};

export const readLogin: Reader<LoginSettings | false> = (setting, reading) => {
  if (setting.value === false) return false;
  const parts = membersOf(setting).map((member) => {
    const key = member.key.toLowerCase().replace(/_|^oauth/g, '');
    return Object.hasOwn(PARTS, key) ? PARTS[key]?.(member, reading) : undefined;
  });
  return Object.assign({}, ...parts);
};
