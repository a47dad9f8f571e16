## Shared

title-error-prefix = エラー：
email-label = メールアドレス
cancel = キャンセル
sign-out = ログアウト

## Signing in

login-title = ログイン
login-lead = メールアドレスを入力してください。
login-lead-client = ログインして { $client } に進みます。
login-submit = 続ける
login-or = または
login-passkey = パスキーでログイン
login-provider = { $name } で続ける
login-foot = パスワードは不要です。確認コードをメールでお送りします。
code-title = メールをご確認ください
# The address follows on a line of its own.
code-lead = 次のアドレスにお送りした{ $length }桁のコードを入力してください。
code-label = 確認コード
code-submit = 続ける
code-resend-lead = メールが届きませんか？
code-resend = コードを再送信
code-change-address = メールアドレスの入力に戻る
offer-title = 次回からもっと簡単にログイン
offer-lead = パスキーを追加すると、コードを待たずに、指紋認証や顔認証、画面ロックでログインできます。
offer-skip = 今はしない
offer-foot = 指紋や顔の情報が端末の外に送信されることはありません。
form-post-title = アプリに戻ります
form-post-submit = 続ける
logout-title = ログアウトしますか？
# The address follows on a line of its own.
logout-lead = 次のアカウントでログインしています。
logout-foot = ログアウトしない場合は、前の画面に戻るか、このページを閉じてください。

## Passkey prompts

passkey-add = パスキーを追加
passkey-get-cancelled = パスキーでのログインは完了しませんでした。もう一度お試しいただくか、メールアドレスでログインしてください。
passkey-get-failed = パスキーでログインできませんでした。もう一度お試しいただくか、メールアドレスでログインしてください。
passkey-get-refused = このパスキーはご利用いただけません。削除されている可能性があります。メールアドレスでログインしてください。
passkey-create-cancelled = パスキーは追加されませんでした。あとからでも追加できます。
passkey-create-failed = パスキーを追加できませんでした。もう一度お試しいただくか、あとで追加してください。
passkey-create-exists = この端末には、このアカウントのパスキーがすでに登録されています。
passkey-create-stale = ログインから時間が経過しました。パスキーは、あとでアカウントページから追加できます。
passkey-expired = 時間切れになりました。もう一度お試しください。
passkey-rate-limited = 試行回数が多すぎます。しばらくしてからもう一度お試しください。

## Account

account-title = アカウント
account-lead = ログイン方法やログイン中の端末を管理できます。
account-email-meta = 確認コードの送信先です。
account-email-change = 変更
account-email-new = 新しいメールアドレス
account-email-hint = 確認のため、新しいアドレスにコードをお送りします。
account-email-submit = コードを送信
email-code-title = 新しいメールアドレスの確認
email-code-submit = メールアドレスを変更
reauthenticate = 本人確認をする
reauthenticate-lead = セキュリティ保護のため、この操作の前にもう一度ログインしてください。
reauthenticate-passkey = パスキーを追加するには、本人確認が必要です。
label-added = 追加日
label-last-used = 最終使用
label-last-active = 最終アクセス
passkeys-title = パスキー
passkeys-lead = 指紋認証や顔認証、画面ロックでログインできます。
passkeys-empty = パスキーはまだ登録されていません。
passkeys-unsupported = パスキーを追加するには、対応するブラウザで JavaScript を有効にしてください。
passkey-default-name = パスキー
passkey-synced = 同期済み
passkey-never-used = 未使用
passkey-edit = 編集
passkey-name-label = パスキーの名前
passkey-rename = 名前を変更
passkey-remove = このパスキーを削除
passkey-remove-warning = このパスキーではログインできなくなります。メールの確認コードでは引き続きログインできます。
passkey-remove-submit = 削除する
identities-title = 連携しているアカウント
identities-lead = ログインに使用している外部サービスです。
identity-unlink = 解除
identity-unlink-warning = { $provider } との連携を解除しますか？メールの確認コードでは引き続きログインできます。
identity-unlink-submit = 連携を解除する
sessions-title = ログイン中の端末
sessions-lead = 心当たりのない端末がある場合は、セッションを終了してください。
session-current = この端末
session-unknown-device = 不明な端末
session-end = 終了
session-end-warning = このセッションを終了しますか？対象の端末では、再度ログインが必要になります。
session-end-submit = セッションを終了する
delete-title = アカウントの削除
delete-lead = アカウントを完全に削除します。
delete-open = 削除
delete-warning = アカウントとパスキーが削除され、すべての端末からログアウトされます。この操作は取り消せません。
delete-confirm-label = 確認のため { $email } と入力してください
delete-submit = アカウントを削除する

## Errors shown on a form

error-email-invalid = 正しいメールアドレスを入力してください。
error-code-wrong = コードが正しくありません。メールをご確認のうえ、もう一度入力してください。
error-code-format = { $length }桁の数字を入力してください。
error-code-expired = コードの有効期限が切れました。メールアドレスの入力からやり直してください。
error-code-attempts = 入力回数の上限に達しました。メールアドレスの入力からやり直してください。
error-rate-limited = 試行回数が多すぎます。{ $minutes }分後にもう一度お試しください。
error-email-taken = このメールアドレスは別のアカウントで使用されています。
error-email-domain = このドメインのメールアドレスはご利用いただけません。
error-email-same = 現在と同じメールアドレスです。別のアドレスを入力してください。
error-passkey-name = パスキーの名前が空欄か、長すぎます。短い名前を入力してください。
error-delete-confirm = メールアドレスが一致しないため、アカウントは削除されませんでした。正確に入力してください。
error-passkey-limit = パスキーの登録数が上限に達しています。不要なパスキーを削除してください。
error-access-denied = このアカウントではログインできません。お心当たりがない場合は、サポートにお問い合わせください。
error-upstream-failed = 外部サービスでログインできませんでした。もう一度お試しいただくか、メールアドレスでログインしてください。

## Notices

notice-code-resent = コードを再送信しました。届かない場合は、迷惑メールフォルダをご確認ください。
notice-passkey-added = パスキーを追加しました。
notice-passkey-renamed = パスキーの名前を変更しました。
notice-passkey-removed = パスキーを削除しました。端末やパスワードマネージャーからも削除していただけます。
notice-session-ended = セッションを終了しました。
notice-email-changed = メールアドレスを変更しました。
notice-identity-unlinked = 連携を解除しました。
notice-prove-address = あと少しです。コードでメールアドレスを確認してください。確認すると、今ログインした { $account } のアカウントでもログインできるようになります。
login-without-linking = このアカウントを連携せずにログイン

## Error and end pages

request-id-label = お問い合わせの際は、次の ID をお伝えください。
link-back-to-app = アプリに戻る
link-account = アカウントページへ
link-sign-in = ログイン
unknown-client-title = アプリを確認できません
unknown-client-body = このアプリは登録されていないか、現在ご利用いただけません。アプリのサポートにお問い合わせください。
invalid-redirect-uri-title = アプリに戻ることができません
invalid-redirect-uri-body = 指定された戻り先が登録されていないため、安全のためログインを中止しました。アプリのサポートにお問い合わせください。
login-expired-title = ログインの有効期限が切れました
login-expired-body = 時間が経過したか、別のブラウザで開始されたログインです。アプリに戻って、もう一度ログインしてください。
generic-error-title = 問題が発生しました
generic-error-body = 処理を完了できませんでした。前の画面に戻って、もう一度お試しください。
bad-request-title = リクエストを処理できません
bad-request-body = 内容が正しくないか、ページが古くなっています。前の画面に戻り、再読み込みしてからお試しください。
forbidden-title = この操作は実行できません
forbidden-body = このアカウントには変更の権限がないか、ページの内容が古くなっています。前のページに戻り、再読み込みしてからもう一度お試しください。
not-found-title = ページが見つかりません
not-found-body = お探しのページは存在しません。URL をご確認いただくか、前のページに戻ってください。
unavailable-title = ただいまご利用いただけません
unavailable-body = 一時的にサービスを利用できない状態です。しばらくしてからもう一度お試しください。
rate-limited-title = 試行回数が多すぎます
rate-limited-body = { $minutes }分ほど待ってから、もう一度お試しください。
invalid-logout-title = ログアウトできませんでした
invalid-logout-body = アプリからのログアウト要求が正しくありません。アカウントページからログアウトできます。
signed-out-title = ログアウトしました
signed-out-body = このページは閉じていただいてかまいません。
already-signed-in-title = すでにログインしています
already-signed-in-body = ログインは完了しています。アプリに戻ってご利用ください。
account-deleted-title = アカウントを削除しました
account-deleted-body = すべての端末からログアウトしました。ご利用ありがとうございました。

## Mail. The code is the only number in its subject, so the name, which may hold digits, stays out.

mail-sign-in-subject = { $code } がログイン用の確認コードです
mail-sign-in-heading = ログイン用の確認コード
mail-sign-in-intro = { $name } にログインするには、次のコードを入力してください。有効期限は10分で、一度だけ使用できます。
mail-sign-in-outro = このコードは誰にも教えないでください。お心当たりがない場合は、このメールを破棄してください。
mail-change-email-subject = { $code } がメールアドレス変更用の確認コードです
mail-change-email-heading = 新しいメールアドレスの確認
mail-change-email-intro = { $name } のアカウントでこのメールアドレスを使用するには、次のコードを入力してください。有効期限は10分で、一度だけ使用できます。
mail-change-email-outro = このコードは誰にも教えないでください。お心当たりがない場合は、このメールを破棄してください。
mail-email-changed-subject = 【{ $name }】メールアドレスが変更されました
mail-email-changed-heading = メールアドレスが変更されました
mail-email-changed-intro = { $name } のアカウントのメールアドレスが { $detail } に変更されました。今後、確認コードは新しいアドレスにお送りします。
mail-email-changed-outro = ご自身で変更された場合、対応は不要です。お心当たりがない場合は、至急 { $name } のサポートにご連絡ください。
mail-passkey-added-subject = 【{ $name }】パスキーが追加されました
mail-passkey-added-heading = パスキーが追加されました
mail-passkey-added-intro = { $name } のアカウントにパスキー「{ $detail }」が追加され、ログインに使用できるようになりました。
mail-passkey-added-outro = ご自身で追加された場合、対応は不要です。お心当たりがない場合は、アカウントページでこのパスキーを削除し、不明な端末のセッションを終了してください。
mail-identity-linked-subject = { $name } のアカウントに別のアカウントが連携されました
mail-identity-linked-heading = アカウントが連携されました
mail-identity-linked-intro = { $detail } のアカウントで { $name } にログインできるようになりました。
mail-identity-linked-outro = ご自身の操作であれば、対応は不要です。お心当たりがない場合は、ログインしてアカウントページで連携を解除し、覚えのないセッションを終了してください。
