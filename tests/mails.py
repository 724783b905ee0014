"""Saved e-mails for tests."""

import io
from email.message import EmailMessage

from PIL import Image


def picture(width, height, kind="PNG"):
    file = io.BytesIO()
    Image.new("RGB", (width, height), "navy").save(file, kind)
    return file.getvalue()


def mail(*attachments, shown=(), text="Please find it attached."):
    """Attachments are mails, or a name, content and media type. `shown` are pictures in the text."""
    message = EmailMessage()
    message["Subject"] = "Your invoice"
    message.set_content(text)
    tags = "".join(f'<img src="cid:{number}@mail">' for number in range(len(shown)))
    message.add_alternative(f"<p>{text}</p>{tags}", subtype="html")
    for number, content in enumerate(shown):
        message.get_body().add_related(
            content, "image", "png", cid=f"<{number}@mail>", filename=f"image{number}.png"
        )
    for attachment in attachments:
        if isinstance(attachment, EmailMessage):
            message.add_attachment(attachment)
        else:
            name, content, kind = attachment
            message.add_attachment(content, *kind.split("/"), filename=name)
    return message


def write_mail(path, *attachments, shown=()):
    path.write_bytes(bytes(mail(*attachments, shown=shown)))
    return path
