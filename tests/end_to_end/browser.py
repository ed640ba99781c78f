"""Drives a page in headless Chromium, with a mouse or with touch."""

import contextlib
import os

from programs import wait_for

CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
DESKTOP = {"width": 1360, "height": 860, "deviceScaleFactor": 1, "mobile": False}
PHONE = {"width": 375, "height": 740, "deviceScaleFactor": 2, "mobile": True}


class Browser:
    def __init__(self, driver):
        self.driver = driver
        self._download_directory = None
        self._has_touch = False

    def open(self, path, download_directory, device=DESKTOP):
        """Opens a file without a network."""
        self.driver.get("about:blank")
        self._download_directory, self._has_touch = download_directory, device["mobile"]
        send = self.driver.execute_cdp_cmd
        send("Emulation.setDeviceMetricsOverride", device)
        send("Emulation.setTouchEmulationEnabled", {"enabled": self._has_touch})
        downloads = {"behavior": "allow", "downloadPath": str(download_directory)}
        send("Browser.setDownloadBehavior", downloads)
        self.driver.set_network_conditions(offline=True, latency=0, throughput=-1)
        self.driver.get(path.as_uri())

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def find_all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def evaluate(self, expression, *arguments):
        """Evaluates JavaScript once pending input has been handled and painted."""
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )
        return self.driver.execute_script(f"return {expression}", *arguments)

    def select(self, selector, text):
        """Chooses the option of a <select> that starts with `text`."""
        options = self.find_all(f"{selector} option")
        next(item for item in options if item.get_property("text").startswith(text)).click()

    def replace_text(self, selector, text):
        self.find(selector).clear()
        self.find(selector).send_keys(text)

    def drag(self, selector, *paths):
        """Moves one pointer along each path of (x, y) pixels from the element's top left corner."""
        left, top = self.evaluate(
            "(({x, y}) => [x, y])(arguments[0].getBoundingClientRect())", self.find(selector)
        )
        steps = [
            [{"x": left + x, "y": top + y} for x, y in step] for step in zip(*paths, strict=True)
        ]
        send = self.driver.execute_cdp_cmd
        if self._has_touch:
            types = ["touchStart", *["touchMove"] * (len(steps) - 1), "touchEnd"]
            for kind, points in zip(types, [*steps, []], strict=True):
                send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        else:
            types = ["mousePressed", *["mouseMoved"] * (len(steps) - 1), "mouseReleased"]
            for kind, [point] in zip(types, [*steps, steps[-1]], strict=True):
                send(
                    "Input.dispatchMouseEvent",
                    {"type": kind, "button": "left", "clickCount": 1, **point},
                )

    def tap(self, selector, pixel):
        self.drag(selector, [pixel])

    def download(self, selector, name):
        """Clicks an element, and returns the path of the file that it saves."""
        path = self._download_directory / name
        path.unlink(missing_ok=True)
        self.find(selector).click()
        wait_for(lambda: path.exists() and path.stat().st_size > 0)
        return path

    def take_errors(self):
        """Returns the errors in the console since the last call, which include blocked requests."""
        return [entry for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]


@contextlib.contextmanager
def start_browser(chromium, chromedriver):
    # Imported here, since only the browser tests need it.
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in CHROMIUM_FLAGS:
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(chromedriver), options=options) as driver:
        yield Browser(driver)
