SECRET_KEY = "only for this test, whose server listens on loopback"
WTF_CSRF_ENABLED = False
TALISMAN_ENABLED = False
RATELIMIT_ENABLED = False
LOG_LEVEL = "ERROR"
