"""The big providers' IMAP servers, and what each wants in place of the ordinary password."""

from typing import NamedTuple


class Provider(NamedTuple):
    name: str
    host: str
    domains: str  # Separated by spaces. Spelled out, since a guess would send the password to a stranger.
    advice: str = ""
    oauth_only: bool = False
    port: int | None = None
    security: str | None = None


_APP_PASSWORD = "It needs an app password, made in the account's security settings, not the usual one."
_SWITCH_ON = "IMAP access must be switched on in the webmail's settings."
_CODE = f"{_SWITCH_ON} The password is the authorisation code shown there."

PROVIDERS = (
    Provider(
        "Gmail",
        "imap.gmail.com",
        "gmail.com googlemail.com",
        "It needs an app password (https://myaccount.google.com/apppasswords) or OAuth, not the usual one.",
    ),
    Provider(
        "Microsoft",
        "outlook.office365.com",
        "outlook.com outlook.de outlook.es outlook.fr outlook.it hotmail.com hotmail.co.uk hotmail.de "
        "hotmail.es hotmail.fr hotmail.it live.com live.co.uk live.de live.fr live.nl msn.com",
        "It takes no password, only OAuth: see docs/providers.md for how to get a client id.",
        oauth_only=True,
    ),
    Provider("iCloud", "imap.mail.me.com", "icloud.com me.com mac.com", _APP_PASSWORD),
    Provider(
        "Yahoo",
        "imap.mail.yahoo.com",
        "yahoo.com yahoo.ca yahoo.co.uk yahoo.com.au yahoo.de yahoo.es yahoo.fr yahoo.it ymail.com "
        "rocketmail.com",
        _APP_PASSWORD,
    ),
    Provider("AOL", "imap.aol.com", "aol.com aim.com", _APP_PASSWORD),
    Provider("Fastmail", "imap.fastmail.com", "fastmail.com fastmail.fm", _APP_PASSWORD),
    Provider("GMX", "imap.gmx.net", "gmx.net gmx.de gmx.at gmx.ch", _SWITCH_ON),
    Provider("GMX", "imap.gmx.com", "gmx.com gmx.co.uk gmx.fr gmx.us", _SWITCH_ON),
    Provider("WEB.DE", "imap.web.de", "web.de", _SWITCH_ON),
    Provider("mail.com", "imap.mail.com", "mail.com", _SWITCH_ON),
    Provider("mailbox.org", "imap.mailbox.org", "mailbox.org"),
    Provider("Posteo", "posteo.de", "posteo.de posteo.net"),
    Provider("Zoho", "imap.zoho.com", "zoho.com zohomail.com", _SWITCH_ON),
    Provider("Zoho", "imap.zoho.eu", "zohomail.eu", _SWITCH_ON),
    Provider("Yandex", "imap.yandex.com", "yandex.com yandex.ru ya.ru", _APP_PASSWORD),
    Provider("163", "imap.163.com", "163.com", _CODE),
    Provider("QQ Mail", "imap.qq.com", "qq.com foxmail.com", _CODE),
    Provider(
        "Proton Mail",
        "127.0.0.1",
        "proton.me protonmail.com protonmail.ch pm.me",
        "It needs Proton Mail Bridge running on this machine, and the password that Bridge shows.",
        port=1143,
        security="none",
    ),
)


def provider_of_address(address: str) -> Provider | None:
    domain = address.rpartition("@")[2].lower()
    return next((provider for provider in PROVIDERS if domain in provider.domains.split()), None)


def provider_of_server(host: str, port: int | None) -> Provider | None:
    return next((each for each in PROVIDERS if each.host == host and each.port in (None, port)), None)
