"""A Flask app that signs people in with Authlib, as its documentation sets it up."""

import os
import secrets

from authlib.integrations.flask_client import OAuth
from flask import Flask, redirect, session, url_for

app = Flask(__name__)
app.secret_key = secrets.token_bytes(32)
issuer = OAuth(app).register(
    "issuer",
    server_metadata_url=f"{os.environ['ISSUER']}/.well-known/openid-configuration",
    client_id=os.environ["CLIENT_ID"],
    client_secret=os.environ["CLIENT_SECRET"],
    client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256"},
)


@app.get("/login")
def login():
    return issuer.authorize_redirect(url_for("callback", _external=True))


@app.get("/callback")
def callback():
    token = issuer.authorize_access_token()
    session["claims"] = token["userinfo"]
    session["refresh_token"] = token["refresh_token"]
    return redirect("/me")


@app.get("/me")
def me():
    token = issuer.fetch_access_token(grant_type="refresh_token", refresh_token=session["refresh_token"])
    return {"id_token": session["claims"], "userinfo": issuer.userinfo(token=token)}


app.run(host="127.0.0.1", port=int(os.environ["PORT"]))
