openConnection: works
newConnection: fails
afterRenewal: works
