"""Imports and uses the common scientific libraries, confined and unconfined, and compares.

Those that are not installed are passed over: python -m benchmarks.sweep [NAME…]
"""

import importlib.util
import sys

from benchmarks.timing import header, row
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.process import Sandbox
from propgrade.model.policy import Policy

IRIS = "from sklearn.datasets import load_iris\nX, y = load_iris(return_X_y=True)\n"
USES = {
    "numpy": "import numpy as np\nm = np.memmap('m', mode='w+', shape=3); m[:] = 2; m.flush()\n"
    "np.savez_compressed('a', m=m); np.load('a.npz')['m'].sum(), np.fft.fft([1, 2]).real",
    "scipy": "from scipy import fft, integrate, io, optimize, sparse, spatial, stats\n"
    "io.savemat('a.mat', {'a': 1}); spatial.ConvexHull([[0, 0], [0, 1], [1, 0]]).area, "
    "optimize.linprog([1], bounds=[(1, 2)]).fun, stats.norm.cdf(1), fft.fft([1, 2], workers=2)",
    "pandas": "import pandas as pd\nt = pd.DataFrame({'a': [1, 1], 'b': pd.date_range('2020', "
    "periods=2, tz='Europe/Berlin')}); t.to_csv('t.csv.gz'); t.to_pickle('t.pkl')\n"
    "pd.read_csv('t.csv.gz').groupby('a').size().tolist()",
    "matplotlib": "import matplotlib.pyplot as plt\nplt.plot([1]); plt.title(r'$\\eta$')\n"
    "[plt.savefig(f'a.{kind}') for kind in ('png', 'pdf', 'svg')]",
    "sklearn": IRIS + "import warnings; warnings.simplefilter('ignore')\n"
    "from sklearn.utils import all_estimators\nfailed = []\n"
    "for name, kind in all_estimators():\n    try: kind().fit(X[::3], y[::3])\n"
    "    except Exception as error: failed.append((name, type(error).__name__))\nfailed",
    "joblib": IRIS + "import joblib\nfrom sklearn import ensemble, model_selection\n"
    "forest = ensemble.RandomForestClassifier(5, n_jobs=-1, random_state=0)\n"
    "joblib.dump(X, 'x'); joblib.Memory('cache', verbose=0).cache(abs)(-1)\n"
    "model_selection.cross_val_score(forest, joblib.load('x', 'r'), y, n_jobs=2).mean()",
    "torch": "import torch\ntorch.manual_seed(0); net = torch.nn.Linear(2, 1)\n"
    "step = torch.optim.Adam(net.parameters())\n"
    "for x in torch.utils.data.DataLoader(torch.ones(8, 2), batch_size=4, shuffle=True):\n"
    "    net(x).sum().backward(); step.step()\ntorch.save(net.state_dict(), 'n')\n"
    "torch.load('n'), torch.nn.Conv2d(1, 1, 2)(torch.ones(1, 1, 3, 3)).shape",
    "seaborn": "import seaborn as sns\nsns.set_theme(); sns.histplot([1, 2, 2]).get_ylim()",
    "statsmodels": "import statsmodels.api as sm\nsm.OLS([1, 2, 4], [1, 2, 3]).fit().params",
    "sympy": "import sympy as s\nx = s.Symbol('x'); s.lambdify(x, s.integrate(s.sin(x), x))(0)",
    "networkx": "import networkx as nx\nnx.pagerank(nx.path_graph(3))",
    "h5py": "import h5py\nwith h5py.File('a.h5', 'w') as f: f['a'] = [1]\n"
    "h5py.File('a.h5')['a'][0]",
    "xarray": "import xarray as xr\nxr.DataArray([1, 2]).mean().item()",
    "numba": "import numba\nnumba.njit(lambda x: x + 1)(1)",
    "polars": "import polars as pl\npl.DataFrame({'a': [1, 2]}).write_csv('a')\n"
    "pl.read_csv('a').group_by('a').len().height",
    "pyarrow": "import pandas as pd\npd.DataFrame({'a': [1]}).to_parquet('a')\n"
    "pd.read_parquet('a').shape",
    "openpyxl": "import pandas as pd\npd.DataFrame({'a': [1]}).to_excel('a.xlsx')\n"
    "pd.read_excel('a.xlsx').shape",
    "skimage": "from skimage import data, filters\nfilters.sobel(data.camera()).max()",
    "PIL": "from PIL import Image\nImage.new('L', (2, 2)).save('a.jpg'); Image.open('a.jpg').size",
    "plotly": "import plotly.express as px\nlen(px.line(y=[1, 2]).data)",
    "tqdm": "from tqdm.auto import tqdm\nsum(tqdm(range(3)))",
    "os": "import asyncio, concurrent.futures as cf, getpass, glob, locale, logging, mimetypes\n"
    "import os, pathlib, platform, shelve, shutil, sqlite3, tarfile, tempfile, uuid, zoneinfo\n"
    "os.makedirs('a/b'); pathlib.Path('a/f').touch(); pathlib.Path('a/f').touch()\n"
    "shutil.copytree('a', 'c'); shutil.move('c/f', 'c/b'); os.rename('a/f', 'g')\n"
    "shutil.unpack_archive(shutil.make_archive('z', 'gztar', 'c'), 'd'); shutil.rmtree('c')\n"
    "db = sqlite3.connect('db'); db.execute('pragma journal_mode=wal')\n"
    "db.execute('create table t(a)'); shelve.open('s')['a'] = 1\n"
    "logging.basicConfig(filename='l')\n"
    "platform.platform(); uuid.uuid4(); zoneinfo.ZoneInfo('UTC'); tempfile.mkdtemp()\n"
    "(getpass.getuser(), mimetypes.guess_type('a.png'), sorted(glob.glob('d/*/*')), "
    "cf.ThreadPoolExecutor().submit(abs, -1).result(), await asyncio.sleep(0, 1), os.cpu_count())",
}


def outcome(server: ForkServer, source: str) -> str:
    with Sandbox(server, {}) as sandbox:
        notes = sandbox.run_cell(source, 120, shows=True)
    values = "".join(output.text for output in notes.outputs if output.kind == "text")
    return notes.stopped or notes.error.partition("\n")[0] or f"ok {values}"


def main() -> None:
    header("library", "unconfined", "confined")
    with ForkServer(Policy("none")) as free, ForkServer(Policy("landlock")) as confined:
        for name in filter(importlib.util.find_spec, sys.argv[1:] or USES):
            control, tried = (outcome(server, USES[name]) for server in (free, confined))
            row(name, control.partition(" ")[0], "the same" if tried == control else tried[:300])


if __name__ == "__main__":
    main()
