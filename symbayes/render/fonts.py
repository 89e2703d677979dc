"""What to tell someone whose text has letters that no installed font has."""

FONT_ADVICE = (
    "Install a font that has them: Noto Sans CJK for Chinese, Japanese and Korean (sudo apt install fonts-noto-cjk),"
    " or Noto for other scripts (fonts-noto)."
)
