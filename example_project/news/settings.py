ADDONS = {"scrapy_sieve.Addon": 100}  # the only line that the sieve needs

BOT_NAME = "news"
SPIDER_MODULES = ["news.spiders"]
ROBOTSTXT_OBEY = True
FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "INFO"
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# Serves wire.example and herald.example from this machine. A real project has no such line.
DOWNLOADER_MIDDLEWARES = {"news.demo.server.DemoSites": 50}
