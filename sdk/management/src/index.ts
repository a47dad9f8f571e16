export type { ApiPromise, WithResponse } from './caller.js';
export { createManagement, type EnvironmentApi, type Management } from './client.js';
export { isManagementError, ManagementError, type ErrorCode } from './errors.js';
export type * from './generated/schemas.js';
export type { ManagementOptions, RequestOptions, RetryEvent, RetryOptions, WriteOptions } from './options.js';
export type { ListPromise, Page } from './pagination.js';
