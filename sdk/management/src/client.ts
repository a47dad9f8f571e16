import { Caller } from './caller.js';
import { environmentMethods, workspaceMethods } from './generated/methods.js';
import { resolveOptions, type ManagementOptions } from './options.js';
import { checkId } from './request.js';

/** The methods for what one Environment holds. */
export type EnvironmentApi = ReturnType<typeof environmentMethods>;

export interface Management extends ReturnType<typeof workspaceMethods> {
  /** The users, Clients and all else of one Environment. This makes no request. */
  environment: (environmentId: string) => EnvironmentApi;
}

/** Makes a client for one API key. Throws a `TypeError` that names any option that is wrong. */
export function createManagement(options: ManagementOptions): Management {
  const caller = new Caller(resolveOptions(options));
  return {
    ...workspaceMethods(caller),
    environment: (environmentId) => environmentMethods(caller, checkId('environmentId', environmentId)),
  };
}
