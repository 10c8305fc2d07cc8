from propgrade.cli import main

main()
