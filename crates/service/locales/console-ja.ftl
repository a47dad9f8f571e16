## The console's frame

console-name = コンソール
console-open = コンソールを開く
console-skip = 本文へ移動
console-navigation = コンソール
console-choose-environment = 環境を選択
console-workspaces = ワークスペース
console-no-workspace = 所属しているワークスペースがありません。オーナーにメールアドレスの追加を依頼してください。
console-overview = 概要
console-read-only = 閲覧のみ
console-copy = コピー
console-copied = コピーしました
console-all = すべて
console-yes = はい
console-no = いいえ
console-back = 戻る
console-save = 変更を保存
console-continue = 続ける
console-done = 完了しました。
console-actions = 操作
console-details = 詳細
console-filter = 絞り込む
console-nothing = 該当するものはありません。
console-no-match = 条件に一致するものはありません。
console-next-page = 次のページ
console-show-all = すべて表示
console-confirm = 実行してよろしいですか？
console-confirm-dangerous = この操作は取り消せません。実行してよろしいですか？
console-refused = 実行できませんでした。
console-sent-before = このフォームは別の内容ですでに送信されており、反映されている可能性があります。確認してから再送信してください。
console-secret-title = シークレットをコピーしてください
console-secret-once = シークレットが表示されるのは今回だけです。今すぐコピーして、安全な場所に保管してください。
console-preview = プレビュー
console-preview-note = 名前と色は入力するとすぐに反映されます。ロゴは保存後に表示されます。
console-limits-in-force = 適用中の制限
console-latest-failures = 最近失敗したリクエスト
console-history = 履歴
console-request-events = このリクエストによるイベント
console-failed-with = { $code } で失敗しました
console-what-to-do = 対処方法

## First steps

first-title = はじめに
first-done = 完了
first-client = クライアントを作成する
first-client-text = クライアントはアプリの登録情報です。名前と、ログイン後の戻り先を設定します。
first-connect = アプリを接続する
first-connect-text = クライアントのページにある設定を、SDK や任意の OpenID Connect ライブラリに貼り付けます。
first-try = ログインを試す
first-try-text = ユーザーと同じように、メールの確認コードでログインします。結果はこのページに表示されます。
snippet-oidc = OpenID Connect ライブラリで接続する
snippet-oidc-lead = その他の設定は、ライブラリが発行者 URL から自動で取得します。PKCE を有効にしてください。
snippet-sdk = サーバー SDK で接続する
snippet-sdk-lead = トークンをサーバー側で管理します。リダイレクト URI は /auth/callback で終わるものを登録し、SESSION_SECRET には32文字以上のランダムな文字列を設定してください。
client-try = ログインを試す
client-try-text = ユーザーに表示される画面を確認できます。ログイン後は認可コード付きで { $uri } に移動します。アプリが開始したログインではないため、アプリ側では受け付けられません。
client-try-open = ログイン画面を開く

## Charts

chart-title = 利用状況
chart-range = 期間
chart-range-day = 24時間
chart-range-fortnight = 14日間
chart-empty = この期間にはありません
chart-other = その他
chart-sign-ins = ログイン（方法別）
chart-failures = 失敗（コード別）
chart-rate-limited = 429 応答（ルール別）
chart-mail-delay = メール（送信までの時間別）
chart-email_code = 確認コード
chart-passkey = パスキー（端末内）
chart-synced_passkey = パスキー（同期）
chart-upstream = 外部プロバイダー
chart-under_1s = 1秒未満
chart-under_5s = 1〜5秒
chart-under_30s = 5〜30秒
chart-slower = 30秒以上
chart-failed = 送信失敗

## Search

search-label = リクエスト ID・メール・各種 ID
search-submit = 検索
search-title = 検索結果
search-nothing = 見つかりませんでした
search-nothing-text = メールアドレス全体、リクエスト ID（req_…）、または user_… や client_… などの ID を貼り付けてください。検索対象はこのワークスペースのみです。
search-no-failure = このリクエストの失敗記録はありません
search-no-failure-text = 成功したか、別のワークスペースのリクエストの可能性があります。失敗は2秒以内に記録され、7日間保存されます。発生直後の場合は、もう一度検索してください。
search-no-user = このメールアドレスのユーザーは、どの環境にもいません。
search-mail = このアドレスへのメール

## Workspaces and Environments

workspaces-edit = ワークスペース名を変更
environments-list = 環境
environments-list-lead = 環境はそれぞれ独立した発行者で、専用のユーザー、クライアント、署名鍵を持ちます。
environments-list-empty = 環境はまだありません。開発用、本番用など、用途ごとに作成してください。
environments-new = 環境を作成
environments-new-lead = 専用の発行者 URL、ユーザー、クライアント、署名鍵を持つ環境を作成します。
environments-edit = 設定
environments-edit-lead = この環境のドメインや、新規登録の条件を設定します。
environments-branding = ブランド設定
environments-branding-lead = ログイン画面やメールの見た目を設定します。
environments-limits = レート制限
environments-limits-lead = 「回数/秒数」の形式で入力します（例：5/600）。上限より厳しい値のみ設定できます。空欄の場合は上限が適用されます。
environments-delete = 環境を削除
environments-delete-lead = この環境のユーザー、パスキー、セッション、クライアント、プロバイダー、Webhook、署名鍵がすべて削除されます。発行者 URL は直ちに応答しなくなり、アプリにログインできなくなります。
environments-hint-name = 例：Production。ブランド設定で表示名を指定しない場合は、ユーザーにも表示されます。
environments-hint-domain = 任意。運用者が許可したホスト名を指定します（例：login.example.com）。発行者 URL が変わるため、すべてのアプリで設定の更新が必要です。
environments-hint-signup = open では、初回ログイン時にユーザーが作成されます。closed では、作成またはインポート済みのユーザーだけがログインできます。
environments-hint-signup_domains = 新規登録を許可するメールドメインを1行に1つ入力します。空欄の場合は制限しません。
environments-hint-code_length = メールで送る確認コードの桁数（6 または 8）です。長いほど推測されにくくなります。
environments-hint-passkey_rp_id = パスキーを紐づけるドメインです。既定は発行者 URL のホスト名です。パスキーが1つでも登録されると変更できません。
environments-hint-apple_app_ids = このドメインのパスキーを使える iOS・macOS アプリを、TEAMID.bundle.id の形式で1行に1つ入力します。
environments-hint-android_apps = このドメインのパスキーを使える Android アプリです。package_name と sha256_cert_fingerprints を持つオブジェクトの JSON 配列で入力します。
environments-hint-branding-display_name = 画面やメールに表示されます。空欄の場合は環境の名前を使います。
environments-hint-branding-primary_color = ボタンの色を #rrggbb の形式で入力します。文字色は、黒と白のうち読みやすいほうになります。
environments-hint-branding-logo_url = 画像の https URL です。高さ36ピクセルで表示されます。
environments-hint-rate_limits-otp_start_email = otp_start_email：1つのアドレスに送る確認コードの数です。
environments-hint-rate_limits-otp_start_ip = otp_start_ip：1つの IP アドレスから要求できる確認コードの数です。会社や学校では IP アドレスが共有されます。
environments-hint-rate_limits-otp_start_environment = otp_start_environment：環境全体で送る確認コードの数です。メール送信量の上限になります。
environments-hint-rate_limits-otp_verify_challenge = otp_verify_challenge：1つの確認コードに対する入力回数です。回数のみを入力します（例：5）。
environments-hint-rate_limits-passkey_verify_credential = passkey_verify_credential：1つのパスキーによるログインの試行回数です。
environments-hint-rate_limits-token_client = token_client：1つのクライアントによるトークン要求の数です。
environments-hint-rate_limits-token_user = token_user：1人のユーザーに対するトークン要求の数です。

## API keys, members and the audit log

api-keys-list = API キー
api-keys-list-lead = スクリプトやサーバーから Management API を呼び出すためのキーです。
api-keys-list-empty = API キーはまだありません。
api-keys-new = API キーを作成
api-keys-new-lead = 必要最小限の権限にしてください。あとから変更できるのは名前だけです。
api-keys-edit = 名前を変更
api-keys-delete = API キーを削除
api-keys-delete-lead = このキーを使ったリクエストはすべて拒否されるようになります。このキーで作成した別のキーは引き続き使えます。
api-keys-hint-name = 用途がわかる名前にします（例：デプロイスクリプト）。
api-keys-hint-scopes = write には read が含まれます。
api-keys-hint-environment_id = キーを使える範囲を1つの環境に限定します。
api-keys-hint-expires_at = 空欄の場合は無期限になります。
members-list = メンバー
members-list-lead = このワークスペースをコンソールで開ける人です。アプリのユーザーとは別に管理されます。
members-new = メンバーを追加
members-new-lead = 招待メールは送信されません。コンソールの URL を伝えると、メールの確認コードでログインできます。
members-edit = ロールを変更
members-delete = メンバーを削除
members-delete-lead = このワークスペースに直ちにアクセスできなくなります。本人が作成した API キーやシークレットは引き続き使えるため、あわせて見直してください。
members-hint-role = owner はすべてを変更できます。viewer は閲覧のみできます。
audit-events-list = 監査ログ
audit-events-list-lead = このワークスペースで誰が何をしたかを、新しい順に表示します。
audit-events-list-empty = イベントはまだありません。

## Clients

clients-list = クライアント
clients-list-lead = この環境からトークンを取得するアプリやサービスです。
clients-list-empty = クライアントはまだありません。作成すると、アプリにログインできるようになります。
clients-new = クライアントを作成
clients-new-lead = アプリを登録します。作成すると、そのまま貼り付けて使える設定が表示されます。
clients-edit = クライアントを編集
clients-delete = クライアントを削除
clients-delete-lead = このアプリにログインできなくなり、シークレットとリフレッシュトークンも無効になります。ユーザーは削除されません。署名だけを検証する API では、発行済みのアクセストークンが期限まで使えます。
clients-hint-name = ログイン画面でユーザーに表示されます。
clients-hint-type = シークレットを保管できるサーバーは confidential、ブラウザやスマートフォンで動くアプリは public を選びます。あとから変更できません。
clients-hint-redirect_uris = ログイン後の戻り先を1行に1つ入力します。ループバックアドレスのポート番号を除き、完全一致で照合されます。
clients-hint-post_logout_redirect_uris = ログアウト後の戻り先を1行に1つ入力します。
clients-hint-grant_types = authorization_code はログインに、refresh_token はログイン状態の維持に使います。client_credentials はサーバー自身が API を呼び出す場合に使います。
clients-hint-scopes = 付与できるスコープを1行に1つ入力します。ログイン時に要求されたそれ以外のスコープは無視されます。
clients-hint-audiences = resource に指定できる API を1行に1つ入力します。指定した値がアクセストークンの aud になります。
clients-hint-required_role = このロールを持たないユーザーはログインできません。空欄の場合は全員がログインできます。
clients-hint-allowed_origins = CORS とパスキーで許可するオリジンを1行に1つ入力します（例：https://app.example.com）。
clients-hint-access_token_ttl = 署名だけを検証する API では、ログアウト後もこの時間はトークンが使えます。
clients-hint-access_token_alg = RS256 はどのライブラリでも使えます。ES256 と EdDSA はトークンが短く、署名も高速です。
clients-hint-require_pkce = ライブラリが PKCE に対応していない場合を除き、有効のままにしてください。無効にできるのは confidential クライアントだけです。
clients-hint-direct_auth = アプリ独自のログイン画面から Public Authentication API を呼び出せるようにします。
clients-hint-disabled = 無効にすると、ログインもトークンの取得もできなくなります。
secrets-list = シークレット
secrets-list-lead = 停止せずに切り替えるには、シークレットを追加してデプロイしたあと、古いものを削除します。
secrets-list-empty = シークレットはありません。シークレットを使うのは confidential クライアントだけです。
secrets-new = シークレットを追加
secrets-new-lead = 現在のシークレットも引き続き使えます。新しいものをデプロイしたあと、古いものを削除してください。
secrets-delete = シークレットを削除
secrets-delete-lead = このシークレットを使っているアプリは invalid_client となり、ログインやトークンの更新ができなくなります。

## Users

users-list = ユーザー
users-list-lead = この環境のアプリにログインする人です。
users-list-empty = ユーザーはまだいません。初回ログイン、作成、インポートのいずれかで追加されます。
users-new = ユーザーを作成
users-new-lead = メールは送信されません。ユーザーはいつでも確認コードでログインできます。
users-edit = ユーザーを編集
users-delete = ユーザーを削除
users-delete-lead = プロフィール、ロール、メタデータ、パスキー、連携アカウントが削除され、セッションとリフレッシュトークンも無効になります。再登録しても、アプリからは別のユーザーとして扱われます。データを残して利用を止めるには、削除せずに無効にしてください。
users-hint-email = 確認コードの送信先です。新しいアドレスは、確認コードで確認されるまで未確認として扱われます。
users-hint-email_verified = 未確認の場合、確認コードで初めてアドレスが確認された時点で、パスキー、連携アカウント、セッションが削除されます。
users-hint-roles = 1行に1つ入力します。トークンの roles クレームに含まれます。
users-hint-subject = sub クレームの値で、あとから変更できません。移行元の ID を入力します。空欄の場合はユーザー ID を使います。
users-hint-metadata = 任意の JSON オブジェクトです。トークンには含まれません。
users-hint-disabled = 無効にすると、セッションとリフレッシュトークンが失効し、ログインできなくなります。
users-hint-users = ヘッダー行付きの CSV、JSON Lines、JSON 配列に対応しています。必須の項目は email だけです。移行元の ID を subject に指定すると、アプリのデータを引き継げます。
users-import = ユーザーをインポート
users-import-lead = ファイルを選択するか、内容を貼り付けてください。既存のユーザーは変更されないため、繰り返し実行しても問題ありません。メールは送信されません。
users-import-file = ファイル
users-import-encoding = 文字コード
users-import-undecodable = この文字コードではファイルを読み込めません。保存時の文字コードを選択してください。
users-import-too-large = コンソールで扱えるサイズを超えています。分割するか、auth-platform users import を実行してください。
users-import-result = 結果
users-import-problems = 確認が必要な行
users-import-kept = { $field } が既存のユーザーと異なります（既存の値を維持しました）
users-import-new-subject = 移行元の ID がないため、新しいサブジェクトを割り当てました
passkeys-list = パスキー
passkeys-list-empty = パスキーはありません。ユーザーがログイン後やアカウントページで追加できます。
passkeys-delete = パスキーを削除
passkeys-delete-lead = このパスキーではログインできなくなります。ユーザーは引き続きメールの確認コードでログインし、別のパスキーを追加できます。
sessions-list = セッション
sessions-list-empty = ログイン中のブラウザはありません。
sessions-delete = セッションを終了
sessions-delete-lead = このブラウザでは再度ログインが必要になり、このセッションに紐づくリフレッシュトークンも無効になります。
grants-list = アプリへのアクセス許可
grants-list-empty = このユーザーのトークンを持つアプリはありません。
grants-delete = アクセスを取り消す
grants-delete-lead = アプリのリフレッシュトークンが無効になり、再度ログインが必要になります。署名だけを検証する API では、発行済みのアクセストークンが期限まで使えます。
identities-list = 連携アカウント
identities-list-empty = 連携している外部プロバイダーのアカウントはありません。
identities-delete = 連携を解除
identities-delete-lead = このプロバイダーのアカウントとの連携が削除されます。ユーザーは引き続きメールの確認コードでログインできます。

## Upstream providers

providers-list = プロバイダー
providers-list-lead = ログインに使える外部サービスです。それぞれのボタンがログイン画面に表示されます。
providers-list-empty = プロバイダーはまだありません。Google、Microsoft、Apple、GitHub、LINE や、任意の OpenID Connect プロバイダーを追加できます。
providers-new = プロバイダーを追加
providers-new-lead = プロバイダー側で OAuth アプリを作成し、その値を入力してください。プロバイダーに登録するリダイレクト URI は、次のページに表示されます。
providers-edit = プロバイダーを編集
providers-delete = プロバイダーを削除
providers-delete-lead = ログイン画面からボタンが消え、すべてのユーザーの連携が失われます。ユーザーは削除されず、メールの確認コードでログインできます。
providers-hint-type = プリセットを選ぶか、その他のプロバイダーでは oidc を選びます。あとから変更できません。
providers-hint-name = ボタンに「〇〇で続ける」と表示されます。追加時に空欄の場合は、プリセットの名前を使います。
providers-hint-issuer = oidc では必須です。プリセットでは、別のテナントやホストを使う場合のみ入力します。あとから変更できません。
providers-hint-client_id = プロバイダーが発行した OAuth アプリの ID です。
providers-hint-client_secret = Apple の場合は .p8 キーの内容を入力します。暗号化して保存され、再表示されません。編集時に空欄のままにすると、現在の値を維持します。
providers-hint-scopes = プロバイダーに要求するスコープを1行に1つ入力します。メールアドレスを取得できるスコープが必要です。
providers-hint-authoritative_domains = このプロバイダーが管理するメールドメインを1行に1つ入力します。これらのアドレスはプロバイダーの確認結果を信頼し、それ以外は確認コードで確認します。
providers-hint-apple_team_id = Apple のみ。デベロッパアカウントのメンバーシップで確認できます。
providers-hint-apple_key_id = Apple のみ。.p8 キーの ID です。
providers-hint-disabled = ボタンを非表示にします。ユーザーの連携は維持されます。

## Webhooks

webhooks-list = Webhook
webhooks-list-lead = ユーザーの登録、ログイン、変更、削除をサーバーに通知します。失敗した配信は約3日間再試行されます。
webhooks-list-empty = Webhook はまだありません。
webhooks-new = Webhook を追加
webhooks-new-lead = 追加すると、配信の署名を検証するためのシークレットが表示されます。
webhooks-edit = Webhook を編集
webhooks-delete = Webhook を削除
webhooks-delete-lead = シークレットと配信履歴が削除されます。未送信の配信は送信されません。
webhooks-hint-url = 公開されている https URL を入力します。内部ネットワークには運用者の許可が必要です。
webhooks-hint-events = 1つ以上選択してください。
webhooks-hint-disabled = 無効にしている間は通知されません。
deliveries-list = 配信
deliveries-list-lead = 配信履歴は30日間保存されます。
deliveries-list-empty = 過去30日間の配信はありません。
deliveries-redeliver = 再送信
deliveries-redeliver-lead = 同じイベントを同じ webhook-id で送信します。受信側が重複を除外している場合は、無視されることがあります。

## Signing keys

signing-keys-list = 署名鍵
signing-keys-list-lead = トークンは active の鍵で署名されます。next の鍵は事前に公開されているため、ローテーションしてもアプリに影響しません。
signing-keys-rotate = 鍵をローテーション
signing-keys-rotate-lead = next の鍵が active になります。現在の鍵は、署名済みのトークンが期限切れになるまで公開されるため、ユーザーがログアウトされることはありません。
signing-keys-revoke = 鍵を失効させる
signing-keys-revoke-lead = 鍵が漏えいした場合に使います。鍵の公開は直ちに停止され、この鍵で署名されたトークンはすべて拒否されます（各 API では、次に鍵を取得した時点から）。署名は別の鍵に引き継がれます。

## Fields, by their name in the API

field-access_token_alg = アクセストークンの署名方式
field-access_token_ttl = アクセストークンの有効期間（秒）
field-actor_id = 実行者
field-actor_type = 実行者の種類
field-alg = アルゴリズム
field-allowed_origins = 許可するオリジン
field-android_apps = Android アプリ
field-apple_app_ids = Apple アプリ
field-apple_key_id = Apple キー ID
field-apple_team_id = Apple チーム ID
field-attempts = 試行回数
field-audiences = オーディエンス
field-authoritative_domains = 信頼するメールドメイン
field-branding-display_name = 表示名
field-branding-logo_url = ロゴの URL
field-branding-primary_color = カラー
field-ceiling = 上限
field-client_id = クライアント ID
field-client_secret = クライアントシークレット
field-code = エラーコード
field-code_length = 確認コードの桁数
field-created = 作成
field-created_at = 作成日時
field-details = 詳細
field-direct_auth = 独自のログイン画面
field-disabled = 無効
field-domain = カスタムドメイン
field-email = メールアドレス
field-email_prefix = メールアドレス（前方一致）
field-email_verified = メールアドレス確認済み
field-environment_id = 環境
field-events = イベント
field-existing = 登録済み
field-expires_at = 有効期限
field-failed = 失敗
field-grant_types = グラントタイプ
field-hint = 末尾
field-id = ID
field-id_token_alg = ID トークンの署名方式
field-ip = IP アドレス
field-issuer = 発行者 URL
field-last_attempt_at = 最終試行
field-last_error = 直近のエラー
field-last_sign_in_at = 最終ログイン
field-last_status = 直近の HTTP ステータス
field-last_used_at = 最終使用
field-limit = 制限
field-line = 行
field-metadata = メタデータ
field-method = 方式
field-name = 名前
field-next_attempt_at = 次回の試行
field-passkey_rp_id = パスキーのドメイン（RP ID）
field-payload = ペイロード
field-post_logout_redirect_uris = ログアウト後のリダイレクト URI
field-provider = 保存先
field-provider_id = プロバイダー
field-public_jwk = 公開鍵（JWK）
field-rate_limits = レート制限
field-rate_limits-otp_start_email = アドレスごとの確認コード
field-rate_limits-otp_start_environment = 環境全体の確認コード
field-rate_limits-otp_start_ip = IP アドレスごとの確認コード
field-rate_limits-otp_verify_challenge = 確認コードごとの入力回数
field-rate_limits-passkey_verify_credential = パスキーごとの試行回数
field-rate_limits-token_client = クライアントごとのトークン要求
field-rate_limits-token_user = ユーザーごとのトークン要求
field-reason = 理由
field-redirect_uri = 登録するリダイレクト URI
field-redirect_uris = リダイレクト URI
field-request_id = リクエスト ID
field-require_pkce = PKCE を必須にする
field-required_role = 必須のロール
field-role = ロール
field-roles = ロール
field-route = ルート
field-rule = ルール
field-scope = スコープ
field-scopes = スコープ
field-signup = 新規登録
field-signup_domains = 新規登録できるドメイン
field-since = 開始
field-status = ステータス
field-subject = サブジェクト（sub）
field-target_id = 対象
field-type = 種類
field-until = 終了
field-unused_columns = 使用しなかった列
field-lines_above_header = 見出しの前で読み飛ばした行
field-updated_at = 更新日時
field-url = URL
field-user_agent = ブラウザ
field-user_id = ユーザー
field-users = ユーザー
field-webhook_id = Webhook
field-workspace_id = ワークスペース

## What to do about a failed request, by its code

advice-invalid_request = 不足、重複、または形式が誤っているパラメーターが理由に示されています。呼び出し側を修正してください。同じ内容で再試行しても失敗します。
advice-invalid_client = アプリが、この環境のクライアント ID と有効なシークレットを使っているか確認してください。シークレットの末尾はクライアントのページで確認できます。public クライアントはシークレットを送信しません。無効なクライアントは常に拒否されます。
advice-invalid_code = 確認コードが違います。古いメールのコードを入力している場合が多いため、最新のメールを使うよう案内してください。メールアドレスで検索すると、送信履歴を確認できます。
advice-invalid_challenge = ログインの試行が期限切れ、使用済み、または入力回数の上限に達しています。最初からやり直してください。繰り返す場合は、メールアドレスで検索してメールの遅延を確認してください。
advice-invalid_credential = パスキーが拒否されました。削除済みの場合は、確認コードでログインして追加し直すよう案内してください。全員に発生する場合は、環境のパスキーのドメインと、クライアントの許可するオリジンを確認してください。
advice-unauthorized = 有効なキーまたはトークンを Authorization: Bearer で送信してください。送信している場合は、期限切れ、削除済み、またはコピー時の欠落が考えられるため、新しいものに置き換えてください。
advice-forbidden = この操作を行う権限がありません。API キーの場合はスコープ、環境、有効期限を、メンバーの場合はロールを確認してください。フォームの場合は、ページを再読み込みして送信し直してください。
advice-reauthentication_required = この操作には直近のログインが必要です。もう一度ログインさせ（prompt=login）、新しいトークンで再実行してください。
advice-not_found = パスと、パスに含まれる ID を確認してください。ID は検索欄で調べられます。削除済みのものや、キーの対象外の環境にあるものも、このエラーになります。
advice-method_not_allowed = このパスは、その HTTP メソッドに対応していません。応答の Allow ヘッダーにあるメソッドを使ってください。http から https へのリダイレクトなどで、POST が GET に変わることもあります。
advice-idempotency_key_conflict = この Idempotency-Key は別のリクエストで使用済みです。操作ごとに新しいキーを生成し、まったく同じリクエストの再試行でのみ再利用してください。
advice-already_exists = 同じメールアドレス、サブジェクト、またはドメインがすでに存在します。既存のものを更新するか、別の値を指定してください。
advice-payload_too_large = リクエスト本文がサイズの上限を超えています。分割して送信するか、インポートの場合は auth-platform users import を実行してください。
advice-unsupported_media_type = Content-Type を確認してください。OAuth エンドポイントは application/x-www-form-urlencoded、API は application/json です。
advice-rate_limited = Retry-After の秒数だけ待ってください。該当するルールは理由に示されています。呼び出し側が再試行を繰り返していないか調べ、レート制限の設定を確認してください。全ユーザーが同じ IP アドレスになっている場合は、運用者にプロキシの信頼設定の確認を依頼してください。
advice-internal_error = サーバー側の障害で、変更は取り消されています。同じ Idempotency-Key で再試行してください。解消しない場合は、このリクエスト ID を運用者に伝えてログを調べてもらってください。
advice-server_error = アプリではなくサーバー側の障害です。再試行しても解消しない場合は、このリクエスト ID を運用者に伝えてログを調べてもらってください。
advice-service_unavailable = サーバーが過負荷か、依存先に接続できませんでした。時間をおいて再試行してください。解消しない場合は、運用者にデータベースとログの確認を依頼してください。
advice-temporarily_unavailable = サーバーが一時的に応答できませんでした。トークンは有効なままなので、破棄せず、時間をおいて再試行してください。解消しない場合は、運用者にデータベースの確認を依頼してください。
advice-invalid_grant = 再試行せず、もう一度ログインさせてください。認可コードは短時間に1回だけ使え、認可リクエストと同じ redirect_uri と PKCE の verifier が必要です。コールバックが二重に実行されていないか確認してください。リフレッシュトークンは使うたびに置き換わるため、常に最新のものを保存してください。
advice-unauthorized_client = このクライアントでは、そのフローが許可されていません。クライアントを編集し、アプリが使うグラントタイプを有効にしてください。Public Authentication API を使う場合は「独自のログイン画面」を有効にします。
advice-unsupported_grant_type = grant_type には、authorization_code、refresh_token、client_credentials など、ディスカバリー文書に記載された値を指定してください。パスワードグラントには対応していません。
advice-unsupported_response_type = ライブラリの設定を response_type=code と PKCE にしてください。インプリシットフローとハイブリッドフローには対応していません。
advice-invalid_scope = クライアントにスコープを追加するか、要求から外してください。トークンの更新時に要求できるのは、ログイン時に付与されたスコープだけです。
advice-invalid_target = アプリが送信する resource の値を、そのままクライアントのオーディエンスに追加するか、resource の送信をやめてください。
advice-invalid_token = アクセストークンが期限切れ、失効済み、または別の発行者やオーディエンス向けです。トークンを更新するか、ログインし直してください。誤って ID トークンを送信していないかも確認してください。
advice-insufficient_scope = このエンドポイントに必要なスコープがトークンにありません。クライアントでスコープを許可し、要求に含めてログインし直してください。
advice-access_denied = メールアドレスで検索し、ユーザーが無効になっていないか、クライアントの必須のロールを持っているか、環境の新規登録の設定で許可されているかを確認してください。
advice-login_required = prompt=none が指定されましたが、使えるセッションがありません。これは正常な応答です。prompt=none を外してリクエストし直してください。
advice-request_not_supported = リクエストオブジェクトには対応していません。ライブラリで JAR を無効にし、通常のクエリパラメーターで送信してください。
advice-request_uri_not_supported = request_uri には対応していません。ライブラリで PAR と JAR を無効にし、通常のクエリパラメーターで送信してください。
advice-unknown_client = この環境には、その client_id を持つ有効なクライアントがありません。検索欄で調べてください。別の環境のクライアントであれば、アプリにその環境の発行者 URL を設定します。
advice-invalid_redirect_uri = アプリの redirect_uri をクライアントに追加するか、アプリ側を修正してください。スキーム、ホスト、パス、末尾のスラッシュまで完全に一致する必要があります。プロキシ配下では、アプリが公開用の https URL を使っているか確認してください。
advice-login_expired = ログイン画面を長時間開いていたか、ブックマークや別のブラウザから開いています。Cookie を有効にし、同じブラウザでアプリからやり直すよう案内してください。
