"""Importing this draws one figure. The first is by far the slowest, so a fork server that has
drawn it saves that time for every student whose figure a marker sees."""

import io

from matplotlib.figure import Figure

axes = Figure().subplots()
axes.plot([0, 1])
axes.set_title(r"$\left( first^1 \right)$")
axes.figure.canvas.print_figure(io.BytesIO(), format="png", bbox_inches="tight")
del axes
