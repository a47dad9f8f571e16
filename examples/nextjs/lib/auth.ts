import { createNextAuth } from '@auth-platform/server/next';

export const auth = createNextAuth(() => ({
  issuer: process.env.ISSUER!,
  clientId: process.env.CLIENT_ID!,
  clientSecret: process.env.CLIENT_SECRET!,
  baseUrl: process.env.BASE_URL!,
  secret: process.env.SESSION_SECRET!,
  postLogoutRedirectUri: `${process.env.BASE_URL}/`,
}));
