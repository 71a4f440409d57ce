#!/bin/sh
echo my own line
