"""The look of every figure, and the figures that results draw of themselves.

These functions take plain tables. They know no fit, and no fit depends on them.
"""
