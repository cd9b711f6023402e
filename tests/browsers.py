"""A headless browser: Chromium, or Firefox if FOLDSTACK_BROWSER=firefox is set and geckodriver is on PATH."""
import os
import shutil

from selenium import webdriver

IS_FIREFOX = os.environ.get("FOLDSTACK_BROWSER") == "firefox"


def start_browser():
    if IS_FIREFOX:
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        return webdriver.Firefox(service=webdriver.firefox.service.Service(shutil.which("geckodriver"),
                                                                           log_path=os.devnull), options=options)
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync "
                 "disable-component-update window-size=1200,800").split():
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(service=webdriver.chrome.service.Service(shutil.which("chromedriver")), options=options)


def resize(browser, width, height):
    """Of the page. A window cannot be as narrow as a phone, which only Chromium can act out."""
    if IS_FIREFOX:
        browser.set_window_size(width, height)
    else:
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})


def errors_of(browser):
    """What the pages have logged since the last call. Firefox's driver does not tell."""
    entries = [] if IS_FIREFOX else browser.get_log("browser")
    return [entry["message"] for entry in entries if entry["level"] == "SEVERE"]
