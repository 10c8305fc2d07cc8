from propgrade.author.live import pytest_collect_file

__all__ = ["pytest_collect_file"]
