from flask import Flask, render_template
from forms import SignupForm
app = Flask(__name__)

@app.route('/signup', methods=['GET', 'POST'])
def signup():
    return render_template('signup.html', form=SignupForm())
