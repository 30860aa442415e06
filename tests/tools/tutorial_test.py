"""Does what docs/tutorials/studies.md says."""

import re
import unittest

from browser import chromium, save_chart
from support import ROOT, Case


class Tutorial(Case):
    def test_it_leads_to_a_saved_figure(self):
        text = (ROOT / "docs/tutorials/studies.md").read_text()
        script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
        for command in ("init study", "sweep", "sensitivity", "diff"):
            self.assertIn(f"laegis {command} ", script)
        self.assertIn("cpu.cipher.speed_percent", self.call("sh", "-ec", script))

        (report,) = re.findall(r"Open `(\S+/report.html)`", text)
        with chromium() as browser:
            page = browser.new_page()
            page.goto((self.folder / "prefetch" / report).as_uri())
            path = save_chart(page, page.locator("#Trends figure").first, self.folder)
        self.assertIn(f"`{path.name}`", text)
        self.assertEqual(path.read_text().count('fill="none"'), 3)  # a line for each scheme


if __name__ == "__main__":
    unittest.main()
